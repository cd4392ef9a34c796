"""Fits y = 3x by gradient descent, and prints the loss after each step."""

import argparse

if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--rate", type=float, default=0.1)
    parser.add_argument("--momentum", type=float, default=0.0)
    options = parser.parse_args()

    slope = velocity = 0.0
    for _ in range(10):
        velocity = options.momentum * velocity - options.rate * 2 * (slope - 3)
        slope += velocity
        print(f"loss={(slope - 3) ** 2}", flush=True)
