<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-placeviz+json">
    <comment>Placeviz document</comment>
    <sub-class-of type="application/json"/>
    <icon name="org.placeviz.Placeviz"/>
    <glob pattern="*.placeviz"/>
  </mime-type>
  <!-- Any protocol buffer may have these endings, so they give way to other claims. -->
  <mime-type type="application/x-tensorflow-graph">
    <comment>TensorFlow graph</comment>
    <glob pattern="saved_model.pb"/>
    <glob pattern="*.ckpt*.meta"/>
    <glob pattern="*.pb" weight="30"/>
  </mime-type>
  <mime-type type="text/x-tensorflow-graph">
    <comment>TensorFlow graph, as text</comment>
    <sub-class-of type="text/plain"/>
    <glob pattern="*.pbtxt" weight="30"/>
  </mime-type>
  <mime-type type="application/x-tensorflow-events">
    <comment>TensorBoard events</comment>
    <glob pattern="events.out.tfevents.*"/>
  </mime-type>
  <mime-type type="application/x-keras">
    <comment>Keras model</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.keras"/>
  </mime-type>
  <mime-type type="application/x-onnx">
    <comment>ONNX model</comment>
    <glob pattern="*.onnx"/>
  </mime-type>
</mime-info>
