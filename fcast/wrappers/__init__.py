"""Models made of models. They follow the same protocol, so they nest freely."""
