"""The poker solver: regret descent over ranges, on sampled public trees. Run `python -m train.solve --help`."""
