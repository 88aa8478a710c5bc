class Program_weight_tensor_data_0:
    name = "data_0"
    shape = [2, 8]
    dtype = "float32"
    min_val = float("0")
    data = None
