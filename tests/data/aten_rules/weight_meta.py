class Meta_x:
    name = "x"
    shape = [3, 5, 8]
    dtype = "torch.float32"


class Meta_h:
    name = "h"
    shape = [3, 5, 8]
    dtype = "torch.float16"


class Meta_ids:
    name = "ids"
    shape = [3, 5]
    dtype = "torch.int64"


class Meta_pick:
    name = "pick"
    shape = [3]
    dtype = "torch.int64"


class Meta_rows:
    name = "rows"
    shape = [3]
    dtype = "torch.bool"


class Meta_lengths:
    name = "lengths"
    shape = [3]
    dtype = "torch.int64"


class Meta_wide:
    name = "wide"
    shape = []
    dtype = "torch.float64"


class Meta_small:
    name = "small"
    shape = [8]
    dtype = "torch.uint8"
