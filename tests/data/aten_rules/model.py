# Each comment is what torch 2.13 gave at B=3, T=5 and at B=4, T=8; null is a size that depends on data.
import torch


class GraphModule(torch.nn.Module):
    def forward(self, x, h, ids, pick, rows, lengths, wide, small):
        none = x[None]  # float32 [1, 3, 5, 8]; float32 [1, 4, 8, 8]
        position = x[(0, -1)]  # float32 [8]; float32 [8]
        sliced = x[(slice(None, None, None), slice(1, None, 2))]  # float32 [3, 2, 8]; float32 [4, 4, 8]
        colons = x[:, :-1, 2:5]  # float32 [3, 4, 3]; float32 [4, 7, 3]
        rest = x[(Ellipsis, None, 0)]  # float32 [3, 5, 1]; float32 [4, 8, 1]
        true = x[True]  # float32 [1, 3, 5, 8]; float32 [1, 4, 8, 8]
        false = x[(slice(None, None, None), False)]  # float32 [3, 0, 5, 8]; float32 [4, 0, 8, 8]
        listed = x[(Ellipsis, [-2])]  # float32 [3, 5, 1]; float32 [4, 8, 1]
        nested = x[(0, 0, [[0, 1], [2, 3]])]  # float32 [2, 2]; float32 [2, 2]
        flags = x[(0, 0, [True, False, True, False, True, False, False, False])]  # float32 [3]; float32 [3]
        picked = x[(slice(None, None, None), slice(None, None, None), pick)]  # float32 [3, 5, 3]; float32 [4, 8, 3]
        together = x[(slice(None, None, None), pick, pick)]  # float32 [3, 3]; float32 [4, 3]
        apart = x[(pick, slice(None, None, None), pick)]  # float32 [3, 5]; float32 [3, 8]
        before = x[(0, slice(None, None, None), pick)]  # float32 [5, 3]; float32 [8, 3]
        masked = x[rows]  # float32 [null, 5, 8]; float32 [null, 8, 8]
        passed = torch.ops.aten.index(x, [None, pick])  # float32 [3, 3, 8]; float32 [4, 3, 8]
        to_dtype = x.to(torch.int32)  # int32 [3, 5, 8]; int32 [4, 8, 8]
        to_named = x.to(device=device(type="cpu"), dtype=torch.bfloat16)  # bfloat16 [3, 5, 8]; bfloat16 [4, 8, 8]
        to_device = h.to(device(type="cpu"))  # float16 [3, 5, 8]; float16 [4, 8, 8]
        to_text = h.to("cpu", torch.float64)  # float64 [3, 5, 8]; float64 [4, 8, 8]
        to_tensor = x.to(h)  # float16 [3, 5, 8]; float16 [4, 8, 8]
        where = h.device
        to_variable = ids.to(where)  # int64 [3, 5]; int64 [4, 8]
        kind = h.dtype
        to_kind = ids.to(kind)  # float16 [3, 5]; float16 [4, 8]
        typed = x.type(torch.int8)  # int8 [3, 5, 8]; int8 [4, 8, 8]
        half_stays = h * wide  # float16 [3, 5, 8]; float16 [4, 8, 8]
        int_times_real = ids * 0.5  # float32 [3, 5]; float32 [4, 8]
        int_times_wide = ids * wide  # float64 [3, 5]; float64 [4, 8]
        quotient = ids / 2  # float32 [3, 5]; float32 [4, 8]
        floored = torch.div(ids, 2, rounding_mode="floor")  # int64 [3, 5]; int64 [4, 8]
        widened = h + x  # float32 [3, 5, 8]; float32 [4, 8, 8]
        narrow = small + 300  # uint8 [8]; uint8 [8]
        summed = rows.sum()  # int64 []; int64 []
        copy = h.clone()  # float16 [3, 5, 8]; float16 [4, 8, 8]
        copy *= x
        in_place = copy  # float16 [3, 5, 8]; float16 [4, 8, 8]
        filled = in_place.masked_fill_(x > 0, 1.0)  # float16 [3, 5, 8]; float16 [4, 8, 8]
        filled = None
        in_place[0] = 1
        written = in_place  # float16 [3, 5, 8]; float16 [4, 8, 8]
        batch = x.size(0)
        steps = x.size(1)
        repeated = pick.repeat(batch, steps + 1)  # int64 [3, 18]; int64 [4, 27]
        tiled = x.repeat(1, batch, 1)  # float32 [3, 15, 8]; float32 [4, 32, 8]
        interleaved = x.repeat_interleave(2, dim=1)  # float32 [3, 10, 8]; float32 [4, 16, 8]
        viewed = x.view(batch, -1, 4)  # float32 [3, 10, 4]; float32 [4, 16, 4]
        bits = x.view(torch.int16)  # int16 [3, 5, 16]; int16 [4, 8, 16]
        counted = torch.arange(0, steps, 2)  # int64 [3]; int64 [4]
        parts = x.chunk(2, -1)
        second = parts[1]  # float32 [3, 5, 4]; float32 [4, 8, 4]
        pieces = x.split(3, 1)
        piece = pieces[0]  # float32 [3, 3, 8]; float32 [4, 3, 8]
        best = torch.max(x, 1)
        best_at = best[1]  # int64 [3, 8]; int64 [4, 8]
        pooled = torch.nn.functional.max_pool1d(x, 3, 2, ceil_mode=True)  # float32 [3, 5, 4]; float32 [4, 8, 4]
        turned = x.transpose(1, 2)  # float32 [3, 8, 5]; float32 [4, 8, 8]
        scaled = torch.nn.functional.interpolate(turned, scale_factor=1.5)  # float32 [3, 8, 7]; float32 [4, 8, 12]
        packed = torch.nn.utils.rnn.pack_padded_sequence(x, lengths, True, False)
        both = torch.nn.utils.rnn.pad_packed_sequence(packed, False, total_length=steps)
        time_first = both[0]  # float32 [5, 3, 8]; float32 [8, 4, 8]
        swapped = x.transpose(0, 1)  # float32 [5, 3, 8]; float32 [8, 4, 8]
        packed_1 = torch._pack_padded_sequence(swapped, lengths, False)
        both_1 = torch._pad_packed_sequence(packed_1[0], packed_1[1], True, 0.0, steps)
        batch_first = both_1[0]  # float32 [3, 5, 8]; float32 [4, 8, 8]
        length = torch.tensor(x.size(1))  # int64 []; int64 []
        missing = torch.rsub(length % 3, 3) % 3  # int64 []; int64 []
        windows = torch.nn.functional.pad(x, (0, 0, 0, missing.item()))  # float32 [3, 6, 8]; float32 [4, 9, 8]
        clamped = torch.zeros(length.clamp(6, 7).item())  # float32 [6]; float32 [7]
        chosen = torch.zeros(torch.where(length > 6, length, 2).item())  # float32 [2]; float32 [8]
        tokens = x.flatten(0, 1)  # float32 [15, 8]; float32 [32, 8]
        group_ends = torch.tensor([8, 15], dtype=torch.int32)  # int32 [2]; int32 [2]
        experts = torch._grouped_mm(tokens, torch.ones(2, 8, 4), group_ends)  # float32 [15, 4]; float32 [32, 4]
        grams = torch.nn.functional.grouped_mm(tokens.t(), tokens, offs=group_ends)  # float32 [2, 8, 8]; float32 [2, 8, 8]
        return (written,)
