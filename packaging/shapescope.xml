<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
  <mime-type type="application/x-torch-export">
    <comment>torch.export program</comment>
    <glob pattern="*.pt2"/>
  </mime-type>
  <mime-type type="application/x-pytorch">
    <comment>PyTorch model or checkpoint</comment>
    <glob pattern="*.pt"/>
    <glob pattern="*.pth"/>
  </mime-type>
  <mime-type type="application/x-executorch">
    <comment>ExecuTorch program</comment>
    <glob pattern="*.pte"/>
    <glob pattern="*.bpte"/>
    <magic><match type="string" value="ET12" offset="4"/></magic>
  </mime-type>
  <mime-type type="application/x-tflite">
    <comment>TFLite model</comment>
    <glob pattern="*.tflite"/>
    <magic><match type="string" value="TFL3" offset="4"/></magic>
  </mime-type>
  <mime-type type="application/x-paddle-model">
    <comment>Paddle model</comment>
    <glob pattern="*.pdmodel"/>
    <glob pattern="*.pdiparams"/>
  </mime-type>
  <mime-type type="application/x-gguf">
    <comment>GGUF model</comment>
    <glob pattern="*.gguf"/>
    <magic><match type="string" value="GGUF" offset="0"/></magic>
  </mime-type>
  <mime-type type="application/x-safetensors">
    <comment>safetensors file</comment>
    <glob pattern="*.safetensors"/>
  </mime-type>
</mime-info>
