<?xml version="1.0" encoding="UTF-8"?>
<schemalist>
  <schema id="org.placeviz.Placeviz" path="/org/placeviz/Placeviz/">
    <key name="window-size" type="(ii)">
      <default>(1400, 860)</default>
      <summary>The width and height of the window</summary>
    </key>
    <key name="is-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximized</summary>
    </key>
    <key name="pane-sizes" type="(iii)">
      <default>(205, 295, 215)</default>
      <summary>The width of the palette and of the inspector, and the height below the graph</summary>
    </key>
    <key name="export-theme" type="s">
      <choices><choice value="light"/><choice value="dark"/></choices>
      <default>"light"</default>
      <summary>The background of exported pictures</summary>
    </key>
    <key name="export-scale" type="s">
      <default>"1"</default>
      <summary>The scale of exported pictures: a number, or "view" for the zoom of the window</summary>
    </key>
    <key name="export-size" type="s">
      <choices><choice value="slide"/><choice value="column"/><choice value="window"/></choices>
      <default>"slide"</default>
      <summary>What exported pictures are laid out for</summary>
    </key>
    <key name="export-caption" type="b">
      <default>true</default>
      <summary>Whether exported pictures have a line with the machine and the totals</summary>
    </key>
    <key name="export-transparent" type="b">
      <default>false</default>
      <summary>Whether exported pictures have no background</summary>
    </key>
    <key name="prefers-dark" type="b">
      <default>false</default>
      <summary>Whether the window is dark, whatever the desktop is</summary>
    </key>
    <key name="python" type="s">
      <default>""</default>
      <summary>The Python with which a Keras file was last read</summary>
    </key>
    <key name="recent-files" type="as">
      <default>[]</default>
      <summary>The URIs of the files that were last opened or saved, the newest first</summary>
    </key>
  </schema>
</schemalist>
