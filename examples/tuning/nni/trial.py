"""Fits y = 3x by gradient descent. It knows only NNI."""

if __name__ == "__main__":
    import nni

    parameters = nni.get_next_parameter()
    momentum = parameters["optimizer"].get("share", 0)

    slope = velocity = 0.0
    for _ in range(10):
        velocity = momentum * velocity - parameters["rate"] * 2 * (slope - 3)
        slope += velocity
        nni.report_intermediate_result((slope - 3) ** 2)
    nni.report_final_result({"default": (slope - 3) ** 2, "slope": slope})
