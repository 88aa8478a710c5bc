import paddle


class GraphModule(paddle.nn.Layer):
    def forward(self, parameter_0, data_0):
        # builtin.combine: ([-1x8xf32, -1x8xf32]) <- (-1x8xf32, -1x8xf32)
        combine_0 = [data_0, data_0]
        # pd_op.full: (1xi32) <- ()
        full_0 = paddle._C_ops.full([1], float("0"), paddle.int32, paddle.core.CPUPlace())
        # pd_op.concat: (-1x8xf32) <- ([-1x8xf32, -1x8xf32], 1xi32)
        concat_0 = paddle._C_ops.concat(combine_0, full_0)
        del combine_0, full_0
        # pd_op.matmul: (-1x3xf32) <- (-1x8xf32, 8x3xf32)
        matmul_0 = paddle._C_ops.matmul(concat_0, parameter_0, False, False)
        return matmul_0
