"""Records to fixes. Each record is accepted, or rejected with a reason, and each subject's day gets a health."""

from tripmill.cleaning.clean import REACH_S, Cleaned, clean_fixes, judge_records
from tripmill.cleaning.diary import CleanedDiary, clean_diary
from tripmill.cleaning.reasons import REASONS

__all__ = ["REACH_S", "REASONS", "Cleaned", "CleanedDiary", "clean_diary", "clean_fixes", "judge_records"]
