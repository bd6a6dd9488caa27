<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="descant">
  <enum id="io.github.descant.Descant.Choir.StartingChord">
    <value nick="note" value="0"/>
    <value nick="major" value="1"/>
    <value nick="minor" value="2"/>
  </enum>
  <schema id="io.github.descant.Descant.Choir" path="/io/github/descant/Descant/choir/">
    <key name="starting-note" type="u">
      <range min="0" max="11"/>
      <default>9</default>
      <summary>The note that is given to the choir, in semitones above C</summary>
    </key>
    <key name="starting-chord" enum="io.github.descant.Descant.Choir.StartingChord">
      <default>'note'</default>
      <summary>Whether that note is given alone or as the root of a chord</summary>
    </key>
    <key name="just-tuning" type="b">
      <default>false</default>
      <summary>Whether chords are measured against just tuning, not equal</summary>
    </key>
  </schema>
</schemalist>
