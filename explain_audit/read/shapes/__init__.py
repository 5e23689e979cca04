"""The known shapes of a message and of a response body, whichever file or field holds them."""
