"""The feature blocks: terms, context vectors, the sentence encoder and fields."""
