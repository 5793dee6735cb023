<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.placeviz.Placeviz</id>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>MIT AND Apache-2.0</project_license>
  <name>Placeviz</name>
  <summary>See where each op of a dataflow graph runs, and why</summary>
  <developer id="org.placeviz">
    <name>The Placeviz authors</name>
  </developer>
  <description>
    <p>
      Placeviz shows where TensorFlow or ONNX Runtime puts each op of a graph, why it goes there, and which
      tensors get copied between devices. It needs neither of them, and no GPU.
    </p>
    <ul>
      <li>Draw a graph, or open a Keras file, a SavedModel, a GraphDef or an ONNX model</li>
      <li>Choose devices by right-click, and see the copies that follow</li>
      <li>Search for a placement that is faster or that fits, as a few pins</li>
      <li>Run the graph, watch its placement log, and export pictures</li>
    </ul>
  </description>
  <launchable type="desktop-id">org.placeviz.Placeviz.desktop</launchable>
  <provides>
    <binary>placeviz</binary>
    <binary>placeviz-cli</binary>
    <mediatype>application/x-placeviz+json</mediatype>
    <mediatype>application/x-keras</mediatype>
    <mediatype>application/x-onnx</mediatype>
    <mediatype>application/x-tensorflow-events</mediatype>
    <mediatype>application/x-tensorflow-graph</mediatype>
    <mediatype>text/x-tensorflow-graph</mediatype>
  </provides>
  <translation type="gettext">placeviz</translation>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2026-12-25"/>
  </releases>
</component>
