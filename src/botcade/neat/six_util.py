"""Helpers that programs written for neat-python 0.92 import."""

iterkeys, itervalues, iteritems = dict.keys, dict.values, dict.items
