"""Plants calling-convention faults in the objects of working programs, and counts those that --check finds."""
