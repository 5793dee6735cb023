<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/org/placeviz/Placeviz">
    <file>menus.ui</file>
    <file>pv-changes-pane.ui</file>
    <file>pv-compare-dialog.ui</file>
    <file>pv-copies-pane.ui</file>
    <file>pv-export-dialog.ui</file>
    <file>pv-finder.ui</file>
    <file>pv-header-bar.ui</file>
    <file>pv-log-pane.ui</file>
    <file>pv-machine-dialog.ui</file>
    <file>pv-memory-pane.ui</file>
    <file>pv-message-bar.ui</file>
    <file>pv-model-bar.ui</file>
    <file>pv-observed-pane.ui</file>
    <file>pv-prompt.ui</file>
    <file>pv-proposal-bar.ui</file>
    <file>pv-rates-dialog.ui</file>
    <file>pv-recovery-bar.ui</file>
    <file>pv-status-bar.ui</file>
    <file>pv-timeline-pane.ui</file>
    <file>pv-window.ui</file>
    <file>style.css</file>
    <file>examples/classifier.pbtxt</file>
    <file>examples/encoder-decoder.pbtxt</file>
    <file>examples/keyword-spotter.onnx</file>
    <file>examples/matmul.pbtxt</file>
    <file>examples/matmul-cpu.pbtxt</file>
    <file>examples/matmul-mixed.pbtxt</file>
    <file alias="icons/scalable/apps/org.placeviz.Placeviz.svg">org.placeviz.Placeviz.svg</file>
  </gresource>
</gresources>
