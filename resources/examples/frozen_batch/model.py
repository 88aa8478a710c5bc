import torch


class GraphModule(torch.nn.Module):
    def forward(
        self,
        L_image_: torch.Tensor,
        L_self_modules_stem_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_stem_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_0_modules_norm_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_0_modules_norm_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_0_modules_attn_modules_qkv_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_0_modules_attn_modules_qkv_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_0_modules_attn_modules_proj_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_0_modules_attn_modules_proj_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_1_modules_norm_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_1_modules_norm_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_1_modules_attn_modules_qkv_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_1_modules_attn_modules_qkv_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_1_modules_attn_modules_proj_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_1_modules_attn_modules_proj_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_2_modules_norm_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_2_modules_norm_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_2_modules_attn_modules_qkv_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_2_modules_attn_modules_qkv_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_2_modules_attn_modules_proj_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_blocks_modules_2_modules_attn_modules_proj_parameters_bias_: torch.nn.parameter.Parameter,
        L_self_modules_head_parameters_weight_: torch.nn.parameter.Parameter,
        L_self_modules_head_parameters_bias_: torch.nn.parameter.Parameter,
    ):
        patches = torch.conv2d(
            L_image_,
            L_self_modules_stem_parameters_weight_,
            L_self_modules_stem_parameters_bias_,
            (16, 16),
        )
        flat = patches.flatten(2)
        x = flat.transpose(1, 2)
        normed = torch.nn.functional.layer_norm(
            x,
            (64,),
            L_self_modules_blocks_modules_0_modules_norm_parameters_weight_,
            L_self_modules_blocks_modules_0_modules_norm_parameters_bias_,
        )
        qkv = torch.nn.functional.linear(
            normed,
            L_self_modules_blocks_modules_0_modules_attn_modules_qkv_parameters_weight_,
            L_self_modules_blocks_modules_0_modules_attn_modules_qkv_parameters_bias_,
        )
        split = qkv.unflatten(-1, (3, 4, 16))
        heads = split.permute(2, 0, 3, 1, 4)
        q = heads[0]
        k = heads[1]
        v = heads[2]
        mixed = torch.nn.functional.scaled_dot_product_attention(q, k, v)
        turned = mixed.transpose(1, 2)
        merged = turned.flatten(2)
        proj = torch.nn.functional.linear(
            merged,
            L_self_modules_blocks_modules_0_modules_attn_modules_proj_parameters_weight_,
            L_self_modules_blocks_modules_0_modules_attn_modules_proj_parameters_bias_,
        )
        x_1 = x + proj
        normed_1 = torch.nn.functional.layer_norm(
            x_1,
            (64,),
            L_self_modules_blocks_modules_1_modules_norm_parameters_weight_,
            L_self_modules_blocks_modules_1_modules_norm_parameters_bias_,
        )
        qkv_1 = torch.nn.functional.linear(
            normed_1,
            L_self_modules_blocks_modules_1_modules_attn_modules_qkv_parameters_weight_,
            L_self_modules_blocks_modules_1_modules_attn_modules_qkv_parameters_bias_,
        )
        split_1 = qkv_1.unflatten(-1, (3, 4, 16))
        heads_1 = split_1.permute(2, 0, 3, 1, 4)
        q_1 = heads_1[0]
        k_1 = heads_1[1]
        v_1 = heads_1[2]
        mixed_1 = torch.nn.functional.scaled_dot_product_attention(q_1, k_1, v_1)
        turned_1 = mixed_1.transpose(1, 2)
        merged_1 = turned_1.flatten(2)
        proj_1 = torch.nn.functional.linear(
            merged_1,
            L_self_modules_blocks_modules_1_modules_attn_modules_proj_parameters_weight_,
            L_self_modules_blocks_modules_1_modules_attn_modules_proj_parameters_bias_,
        )
        x_2 = x_1 + proj_1
        normed_2 = torch.nn.functional.layer_norm(
            x_2,
            (64,),
            L_self_modules_blocks_modules_2_modules_norm_parameters_weight_,
            L_self_modules_blocks_modules_2_modules_norm_parameters_bias_,
        )
        qkv_2 = torch.nn.functional.linear(
            normed_2,
            L_self_modules_blocks_modules_2_modules_attn_modules_qkv_parameters_weight_,
            L_self_modules_blocks_modules_2_modules_attn_modules_qkv_parameters_bias_,
        )
        split_2 = qkv_2.unflatten(-1, (3, 4, 16))
        heads_2 = split_2.permute(2, 0, 3, 1, 4)
        q_2 = heads_2[0]
        k_2 = heads_2[1]
        v_2 = heads_2[2]
        mixed_2 = torch.nn.functional.scaled_dot_product_attention(q_2, k_2, v_2)
        turned_2 = mixed_2.transpose(1, 2)
        merged_2 = turned_2.flatten(2)
        proj_2 = torch.nn.functional.linear(
            merged_2,
            L_self_modules_blocks_modules_2_modules_attn_modules_proj_parameters_weight_,
            L_self_modules_blocks_modules_2_modules_attn_modules_proj_parameters_bias_,
        )
        x_3 = x_2 + proj_2
        pooled = x_3.mean(dim=1)
        features = pooled.reshape(1, -1)
        logits = torch.nn.functional.linear(
            features,
            L_self_modules_head_parameters_weight_,
            L_self_modules_head_parameters_bias_,
        )
        return (logits,)
