"""The dialogs that train one model or compare many."""
