"""Long work: its queue, lease and progress. It knows no task."""
