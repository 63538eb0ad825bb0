"""The review pages of `tripmill serve`: lists to search, and days and cases to correct. `app.py` puts them together."""
