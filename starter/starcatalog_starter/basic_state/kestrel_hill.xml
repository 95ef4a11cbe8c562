<?xml version="1.0" encoding="UTF-8"?>
<VOTABLE version="1.4" xmlns="http://www.ivoa.net/xml/VOTable/v1.3">
  <RESOURCE name="KHV">
    <DESCRIPTION>Variable stars in Cygnus from the Kestrel Hill plate archive, 1956 to 1979 (Marchetti and Oduya)</DESCRIPTION>
    <INFO name="caveat" value="Plates taken in 1964 are fogged and were given half weight"/>
    <COOSYS ID="icrs" system="ICRS" epoch="J2000"/>
    <TABLE name="variables">
      <DESCRIPTION>Stars found to vary by more than 0.3 mag, in order of right ascension</DESCRIPTION>
      <PARAM name="plate_limit" datatype="float" unit="mag" value="14.3"/>
      <FIELD name="Name" datatype="char" arraysize="*" ucd="meta.id;meta.main">
        <DESCRIPTION>Survey designation</DESCRIPTION>
      </FIELD>
      <FIELD name="RAdeg" datatype="double" ref="icrs" ucd="pos.eq.ra;meta.main" unit="deg">
        <DESCRIPTION>Right ascension</DESCRIPTION>
      </FIELD>
      <FIELD name="DEdeg" datatype="double" ref="icrs" ucd="pos.eq.dec;meta.main" unit="deg">
        <DESCRIPTION>Declination</DESCRIPTION>
      </FIELD>
      <FIELD name="Vmax" datatype="float" ucd="phot.mag;em.opt.V" unit="mag">
        <DESCRIPTION>Brightness at maximum</DESCRIPTION>
      </FIELD>
      <FIELD name="Vmin" datatype="float" ucd="phot.mag;em.opt.V" unit="mag">
        <DESCRIPTION>Brightness at minimum; empty if below the plate limit</DESCRIPTION>
      </FIELD>
      <FIELD name="Per" datatype="double" ucd="time.period" unit="d">
        <DESCRIPTION>Period, where one was found</DESCRIPTION>
      </FIELD>
      <FIELD name="Type" datatype="char" arraysize="*" ucd="src.var">
        <DESCRIPTION>Variability class; a colon marks a doubtful one</DESCRIPTION>
      </FIELD>
      <FIELD name="Npl" datatype="short" ucd="meta.number">
        <DESCRIPTION>Number of plates measured</DESCRIPTION>
      </FIELD>
      <FIELD name="Note" datatype="char" arraysize="*" ucd="meta.note">
        <DESCRIPTION>Measurer's remark</DESCRIPTION>
      </FIELD>
      <DATA><TABLEDATA>
        <TR><TD>KHV 3</TD><TD>301.2184</TD><TD>35.4471</TD><TD>11.42</TD><TD>12.18</TD><TD>0.56731</TD><TD>RRAB</TD><TD>214</TD><TD/></TR>
        <TR><TD>KHV 7</TD><TD>301.5530</TD><TD>36.0925</TD><TD>10.87</TD><TD>11.61</TD><TD>2.90412</TD><TD>EA</TD><TD>231</TD><TD>Secondary eclipse barely seen</TD></TR>
        <TR><TD>KHV 8</TD><TD>301.6097</TD><TD>34.8813</TD><TD>9.95</TD><TD/><TD>318.4</TD><TD>M</TD><TD>188</TD><TD>Very red; faint on blue plates</TD></TR>
        <TR><TD>KHV 12</TD><TD>301.9942</TD><TD>35.7106</TD><TD>12.73</TD><TD>13.20</TD><TD>0.38217</TD><TD>EW</TD><TD>197</TD><TD/></TR>
        <TR><TD>KHV 15</TD><TD>302.1378</TD><TD>36.5249</TD><TD>11.08</TD><TD>11.94</TD><TD>7.2146</TD><TD>DCEP</TD><TD>240</TD><TD>Bump on the falling branch</TD></TR>
        <TR><TD>KHV 16</TD><TD>302.2051</TD><TD>34.3392</TD><TD>13.11</TD><TD/><TD/><TD>UG:</TD><TD>42</TD><TD>Three outbursts, 1961 to 1968</TD></TR>
        <TR><TD>KHV 21</TD><TD>302.6485</TD><TD>35.1560</TD><TD>10.34</TD><TD>11.02</TD><TD>86.5</TD><TD>SRB</TD><TD>226</TD><TD/></TR>
        <TR><TD>KHV 24</TD><TD>302.8816</TD><TD>36.2784</TD><TD>12.29</TD><TD>12.71</TD><TD>0.31069</TD><TD>RRC</TD><TD>173</TD><TD>Blended with a neighbour in poor seeing</TD></TR>
        <TR><TD>KHV 29</TD><TD>303.1203</TD><TD>34.9037</TD><TD>11.76</TD><TD>13.48</TD><TD>4.45188</TD><TD>EA</TD><TD>219</TD><TD>Total for about two hours</TD></TR>
        <TR><TD>KHV 30</TD><TD>303.1769</TD><TD>35.9958</TD><TD>12.90</TD><TD>13.35</TD><TD/><TD>LB</TD><TD>155</TD><TD/></TR>
        <TR><TD>KHV 34</TD><TD>303.5524</TD><TD>36.7311</TD><TD>10.61</TD><TD>14.20</TD><TD>241.9</TD><TD>M</TD><TD>209</TD><TD>Period shortened after 1970</TD></TR>
        <TR><TD>KHV 38</TD><TD>303.8140</TD><TD>34.6175</TD><TD>13.02</TD><TD>13.66</TD><TD>0.61455</TD><TD>RRAB</TD><TD>131</TD><TD/></TR>
        <TR><TD>KHV 41</TD><TD>304.0677</TD><TD>35.3829</TD><TD>9.48</TD><TD>9.83</TD><TD>1.17302</TD><TD>EB</TD><TD>244</TD><TD>Overexposed on the long plates</TD></TR>
        <TR><TD>KHV 45</TD><TD>304.3915</TD><TD>36.1402</TD><TD>12.15</TD><TD>12.88</TD><TD>15.873</TD><TD>CWA:</TD><TD>168</TD><TD>Near the plate edge</TD></TR>
        <TR><TD>KHV 46</TD><TD>304.4458</TD><TD>34.7596</TD><TD>11.53</TD><TD>12.07</TD><TD>0.42764</TD><TD>EW</TD><TD>202</TD><TD/></TR>
        <TR><TD>KHV 52</TD><TD>304.9031</TD><TD>35.6243</TD><TD>12.47</TD><TD>13.59</TD><TD/><TD>INS:</TD><TD>117</TD><TD>In faint nebulosity</TD></TR>
      </TABLEDATA></DATA>
    </TABLE>
  </RESOURCE>
</VOTABLE>
