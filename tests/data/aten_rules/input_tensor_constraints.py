dynamic_dim_constraint_symbol2example_value = {B: 3, T: 5}
dynamic_dim_constraint_input_shapes = [
    ([B, T, 8], "x"),
    ([B, T, 8], "h"),
    ([B, T], "ids"),
    ([3], "pick"),
    ([B], "rows"),
    ([B], "lengths"),
    ([], "wide"),
    ([8], "small"),
]
