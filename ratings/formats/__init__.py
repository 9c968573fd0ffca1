"""Reading and writing lists, logs, tables and archives. No Django."""
