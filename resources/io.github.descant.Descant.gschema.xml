<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="descant">
  <enum id="io.github.descant.Descant.Naming">
    <value nick="letters" value="0"/>
    <value nick="german" value="1"/>
    <value nick="fixed-do" value="2"/>
    <value nick="movable-do" value="3"/>
  </enum>
  <schema id="io.github.descant.Descant" path="/io/github/descant/Descant/">
    <key name="a4-hz" type="d">
      <range min="390" max="470"/>
      <default>440</default>
      <summary>The pitch of A4, in hertz</summary>
    </key>
    <key name="tonic" type="u">
      <range min="0" max="11"/>
      <default>0</default>
      <summary>The key note, in semitones above C</summary>
    </key>
    <key name="note-names" enum="io.github.descant.Descant.Naming">
      <default>'letters'</default>
      <summary>How notes are named</summary>
    </key>
    <key name="show-voice-scores" type="b">
      <default>true</default>
      <summary>Whether the Singer and male/female scores are shown</summary>
    </key>
    <key name="headphones" type="b">
      <default>false</default>
      <summary>Whether the microphone keeps listening while Descant plays sound</summary>
    </key>
    <key name="input-name" type="s">
      <default>''</default>
      <summary>The microphone, or nothing for the desktop’s default</summary>
    </key>
    <key name="input-channel" type="i">
      <range min="-1" max="63"/>
      <default>-1</default>
      <summary>The microphone’s channel, from 0, or −1 to find the voice</summary>
    </key>
    <key name="own-model" type="ay">
      <default>b''</default>
      <summary>The file of the user’s own model, shown as a further card</summary>
    </key>
    <key name="frequency-view" type="s">
      <choices>
        <choice value="spectrum"/>
        <choice value="spectrogram"/>
      </choices>
      <default>'spectrum'</default>
      <summary>The lower view of the Live page</summary>
    </key>
    <key name="show-details" type="b">
      <default>false</default>
      <summary>Whether the Live page shows the voice’s measures and the vowel chart</summary>
    </key>
    <key name="window-width" type="i">
      <default>1180</default>
      <summary>The width of the window</summary>
    </key>
    <key name="window-height" type="i">
      <default>760</default>
      <summary>The height of the window</summary>
    </key>
    <key name="window-maximized" type="b">
      <default>false</default>
      <summary>Whether the window is maximised</summary>
    </key>
  </schema>
</schemalist>
