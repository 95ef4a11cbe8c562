"""What the rows of results folders say: metrics, tables and pages."""
