"""What a language model adds, for users who name one."""
