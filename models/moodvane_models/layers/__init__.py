"""The parts that the architectures are composed from."""
