"""An owner's changes to contests, items and invitations, for pages, commands and the admin."""
