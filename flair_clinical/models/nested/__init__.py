"""The taggers of nested entities."""
