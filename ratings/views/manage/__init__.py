"""The owner's pages, under /manage/."""
