"""What Word, Excel and PowerPoint files share: the package, its XML, formatted text and drawings."""
