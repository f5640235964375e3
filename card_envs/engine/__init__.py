"""What every game is built from: compilation, random streams, the shared state and the driver loop."""
