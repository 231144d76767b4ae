import gc
import sys

if __name__ == "__main__":
    gc.set_threshold(1_000_000)  # Collecting during the imports is wasted time.

    from booktools.grading.execution.sandbox.runner import main

    main(int(sys.argv[1]))
