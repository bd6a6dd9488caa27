<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="descant">
  <enum id="io.github.descant.Descant.Practice.OwnPart">
    <value nick="loud" value="0"/>
    <value nick="soft" value="1"/>
    <value nick="off" value="2"/>
  </enum>
  <schema id="io.github.descant.Descant.Practice" path="/io/github/descant/Descant/practice/">
    <key name="exercise" type="s">
      <default>''</default>
      <summary>The exercise that was chosen last</summary>
    </key>
    <key name="files" type="aay">
      <default>[]</default>
      <summary>The exercise files that have been added to the list</summary>
    </key>
    <key name="has-practised" type="b">
      <default>false</default>
      <summary>Whether an exercise has been started, after which the caution is not repeated</summary>
    </key>
    <key name="shows-pieces" type="b">
      <default>false</default>
      <summary>Whether the page lists pieces instead of exercises</summary>
    </key>
    <key name="piece" type="s">
      <default>''</default>
      <summary>The piece that was chosen last</summary>
    </key>
    <key name="own-part" enum="io.github.descant.Descant.Practice.OwnPart">
      <default>'loud'</default>
      <summary>The level of the singer’s own part</summary>
    </key>
    <key name="starting-note" type="b">
      <default>true</default>
      <summary>Whether the first note is played before a run</summary>
    </key>
    <key name="count-in" type="b">
      <default>true</default>
      <summary>Whether a run is counted in</summary>
    </key>
    <key name="metronome" type="b">
      <default>false</default>
      <summary>Whether the metronome plays during a run</summary>
    </key>
    <key name="wait-mode" type="b">
      <default>false</default>
      <summary>Whether the player waits on each note until it is sung</summary>
    </key>
    <key name="speed-up" type="b">
      <default>false</default>
      <summary>Whether a slowed loop speeds up after each good pass</summary>
    </key>
    <key name="piano-roll" type="b">
      <default>false</default>
      <summary>Whether a part is shown as a piano roll instead of a staff</summary>
    </key>
  </schema>
</schemalist>
