"""The accidents of Word, Excel and PowerPoint files, and their repairs."""
