"""Guesses a category from the payee."""

KEYWORDS = {
    "groceries": ("market", "bakery", "grocer"),
    "transport": ("rail", "fuel", "parking"),
    "housing": ("rent", "electric", "water"),
}


def categorise(payee):
    """The first category with a keyword in the payee."""
    for category, keywords in KEYWORDS.items():
        if any(keyword in payee.lower() for keyword in keywords):
            return category
    return "unsorted"
