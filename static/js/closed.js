// Clicks left over from before the contest closed. Only the server knows which had reached it in time.
new Sender().outbox.flush();
