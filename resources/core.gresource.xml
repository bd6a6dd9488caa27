<?xml version="1.0" encoding="UTF-8"?>
<gresources>
  <gresource prefix="/io/github/descant/Descant">
    <file>exercises/arpeggio.txt</file>
    <file>exercises/five-notes.txt</file>
    <file>exercises/harmonic-minor.txt</file>
    <file>exercises/intervals.txt</file>
    <file>exercises/long-tones.txt</file>
    <file>exercises/major-scale.txt</file>
    <file>exercises/match-a-note.txt</file>
    <file>exercises/messa-di-voce.txt</file>
    <file>exercises/minor-scale.txt</file>
    <file>exercises/nine-notes.txt</file>
    <file>exercises/siren.txt</file>
    <file>exercises/vibrato-and-straight.txt</file>
    <file>models/chords.json</file>
    <file>models/gate.json</file>
    <file>models/gender.json</file>
    <file>models/pitch.json</file>
    <file>models/scale.json</file>
    <file>models/singer-female.json</file>
    <file>models/singer-male.json</file>
    <file>models/songs.json</file>
  </gresource>
</gresources>
