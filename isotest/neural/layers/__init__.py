"""One layer a file. Each is written once, and runs in floats or on the exact grid."""
