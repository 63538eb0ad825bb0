-- One subject's published corrections.
FROM corrections WHERE subject = $subject
