"""The one tracker, which takes a track's runs one at a time and so can know nothing of later ones."""
