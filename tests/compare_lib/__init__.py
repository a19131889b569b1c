"""Compares lib with a reference librarian on random sessions."""
