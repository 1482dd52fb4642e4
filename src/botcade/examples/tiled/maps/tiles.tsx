<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="tiles" tilewidth="16" tileheight="16" tilecount="12" columns="6">
 <image source="tiles.png" width="96" height="32"/>
 <tile id="3" type="plank"/>
 <tile id="4" type="spikes">
  <objectgroup draworder="index" id="2">
   <object id="1" x="0" y="9" width="16" height="7"/>
  </objectgroup>
 </tile>
 <tile id="5" type="ladder"/>
 <tile id="6" type="spring">
  <objectgroup draworder="index" id="2">
   <object id="1" x="1" y="7" width="14" height="9"/>
  </objectgroup>
 </tile>
 <tile id="7" type="coin">
  <objectgroup draworder="index" id="2">
   <object id="1" x="3" y="3" width="10" height="10"/>
  </objectgroup>
 </tile>
 <tile id="8" type="key"/>
 <tile id="9" type="door"/>
 <tile id="10" type="flag"/>
</tileset>
