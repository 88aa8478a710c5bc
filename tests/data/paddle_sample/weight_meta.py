class Program_weight_tensor_parameter_0:
    name = "parameter_0"
    shape = [8, 3]
    dtype = "float32"
    min_val = float("0")
    data = None
