"""Poker over ranges: a chance for each class of hand, with the players' hands taken to be independent."""
