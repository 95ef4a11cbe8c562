<?xml version="1.0" encoding="UTF-8"?>
<collection xmlns="http://www.loc.gov/MARC21/slim">
  <record>
    <leader>00612nam a2200169 i 4500</leader>
    <controlfield tag="001">wm004117</controlfield>
    <controlfield tag="008">190304s1987    enkab         000 0 eng d</controlfield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Penhallow, Ruth,</subfield>
      <subfield code="d">1931-2009.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="4">
      <subfield code="a">The salt pans of Wrackmouth :</subfield>
      <subfield code="b">a working history /</subfield>
      <subfield code="c">Ruth Penhallow.</subfield>
    </datafield>
    <datafield tag="264" ind1=" " ind2="1">
      <subfield code="a">Wrackmouth :</subfield>
      <subfield code="b">Sluice Press,</subfield>
      <subfield code="c">1987.</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Salt industry and trade</subfield>
      <subfield code="z">England</subfield>
      <subfield code="x">History.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00498nam a2200145 i 4500</leader>
    <controlfield tag="001">wm004152</controlfield>
    <controlfield tag="008">190311s1924    enk           000 0 eng d</controlfield>
    <datafield tag="110" ind1="2" ind2=" ">
      <subfield code="a">Wrackmouth Harbour Commissioners.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Bye-laws, dues &amp; pilotage rates.</subfield>
    </datafield>
    <datafield tag="500" ind1=" " ind2=" ">
      <subfield code="a">Interleaved copy, with the harbour master's pencilled amendments to 1938.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00705cam a2200181 i 4500</leader>
    <controlfield tag="001">wm004260</controlfield>
    <controlfield tag="008">200122s2003    ne a          000 0 dut d</controlfield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Terpstra-Düring, Maaike.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="3">
      <subfield code="a">De haringmeisjes van de overkant.</subfield>
    </datafield>
    <datafield tag="546" ind1=" " ind2=" ">
      <subfield code="a">In Dutch, with a summary in English.</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Women fish trade workers</subfield>
      <subfield code="v">Biography.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00533ntm a2200157 i 4500</leader>
    <controlfield tag="001">wm004301</controlfield>
    <controlfield tag="008">200709i18711874xx            000 0 eng d</controlfield>
    <datafield tag="245" ind1="0" ind2="0">
      <subfield code="a">Log of the ketch Patient Anne,</subfield>
      <subfield code="f">1871-1874.</subfield>
    </datafield>
    <datafield tag="300" ind1=" " ind2=" ">
      <subfield code="a">1 volume (212 pages) ;</subfield>
      <subfield code="c">33 cm</subfield>
    </datafield>
    <datafield tag="506" ind1="1" ind2=" ">
      <subfield code="a">Fragile; readers must use the photocopy.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00587nam a2200169 i 4500</leader>
    <controlfield tag="001">wm004388</controlfield>
    <controlfield tag="008">210215s2016    enka          000 0 eng d</controlfield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Adeyemi, Tobias,</subfield>
      <subfield code="e">author.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="2">
      <subfield code="a">A night of high water :</subfield>
      <subfield code="b">the 1953 surge remembered.</subfield>
    </datafield>
    <datafield tag="264" ind1=" " ind2="1">
      <subfield code="a">East Cressing :</subfield>
      <subfield code="b">Marram Books,</subfield>
      <subfield code="c">[2016]</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Storm surges</subfield>
      <subfield code="z">England.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00441nas a2200133 i 4500</leader>
    <controlfield tag="001">wm004415</controlfield>
    <controlfield tag="008">210830d19621979enkqr p       000 0 eng d</controlfield>
    <datafield tag="245" ind1="0" ind2="4">
      <subfield code="a">The Withy :</subfield>
      <subfield code="b">journal of the Wrack Estuary Wildfowlers.</subfield>
    </datafield>
    <datafield tag="590" ind1=" " ind2=" ">
      <subfield code="a">Library lacks no. 17 and all of 1974.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00566nam a2200157 i 4500</leader>
    <controlfield tag="001">wm004473</controlfield>
    <controlfield tag="008">220503s1998    enka          000 0 eng d</controlfield>
    <datafield tag="100" ind1="1" ind2=" ">
      <subfield code="a">Penhallow, Ruth,</subfield>
      <subfield code="d">1931-2009.</subfield>
    </datafield>
    <datafield tag="245" ind1="1" ind2="0">
      <subfield code="a">Clinker and carvel :</subfield>
      <subfield code="b">three boatyards.</subfield>
    </datafield>
    <datafield tag="700" ind1="1" ind2=" ">
      <subfield code="a">Szabó, Ferenc,</subfield>
      <subfield code="e">illustrator.</subfield>
    </datafield>
  </record>
  <record>
    <leader>00470nam a2200145 i 4500</leader>
    <controlfield tag="001">wm004529</controlfield>
    <controlfield tag="008">231117q19001910enk           000 0 eng d</controlfield>
    <datafield tag="245" ind1="0" ind2="0">
      <subfield code="a">Sixty ways with a sprat.</subfield>
    </datafield>
    <datafield tag="500" ind1=" " ind2=" ">
      <subfield code="a">Cover title. Sold in aid of the lifeboat; date inferred from the advertisements.</subfield>
    </datafield>
    <datafield tag="650" ind1=" " ind2="0">
      <subfield code="a">Cooking (Fish)</subfield>
    </datafield>
  </record>
</collection>
