<?xml version="1.0" encoding="UTF-8"?>
<schemalist gettext-domain="descant">
  <schema id="io.github.descant.Descant.Library" path="/io/github/descant/Descant/Library/">
    <key name="period" type="u">
      <range min="0" max="3"/>
      <default>1</default>
      <summary>Period of the progress charts</summary>
      <description>0 for four weeks, 1 for three months, 2 for a year, 3 for all time.</description>
    </key>
  </schema>
</schemalist>
