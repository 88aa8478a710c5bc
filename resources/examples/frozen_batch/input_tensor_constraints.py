from sympy import Symbol

batch = Symbol("batch")
side = Symbol("side")

dynamic_dim_constraint_symbols = [batch, side]

dynamic_dim_constraint_symbol2example_value = {batch: 1, side: 224}

dynamic_dim_constraint_relations = []

dynamic_dim_constraint_input_shapes = [([batch, 3, side, side], "L_image_")]
