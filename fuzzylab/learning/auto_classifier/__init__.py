"""Auto for classes: a few Sugeno rules whose outputs are logits, distilled from a black box."""
