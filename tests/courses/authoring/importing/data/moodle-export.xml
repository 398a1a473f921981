<?xml version="1.0" encoding="UTF-8"?>
<quiz>
<!-- question: 0  -->
  <question type="category">
    <category>
      <text>$module$/top/Numbers</text>
    </category>
    <info format="moodle_auto_format">
      <text></text>
    </info>
    <idnumber></idnumber>
  </question>

<!-- question: 11  -->
  <question type="calculated">
    <name>
      <text>functions</text>
    </name>
    <questiontext format="html">
      <text><![CDATA[{=-{a}**2} {=round({a})} {=round({a}/10,2)} {={b}%5} {=log({b},2)} {=max({a},{b},5)} {={a}>0?1:2} {=2**3**2} {=fmod({b},{a})} {=pow({b},-1)*pi()} {=floor({a})-2-1}]]></text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <synchronize>0</synchronize>
    <single>0</single>
    <answernumbering>abc</answernumbering>
    <shuffleanswers>0</shuffleanswers>
    <correctfeedback>
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback>
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback>
      <text></text>
    </incorrectfeedback>
<answer fraction="100">
<text>sqrt(abs({a}))</text>
    <tolerance>0.01</tolerance>
    <tolerancetype>1</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>0</showunits>
    <unitsleft>0</unitsleft>
<dataset_definitions>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>a</text>
</name>
    <type>calculated</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>2.5</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>-4.0</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>7.25</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>b</text>
</name>
    <type>calculated</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>3</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>8</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>12</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
</dataset_definitions>
  </question>

<!-- question: 10  -->
  <question type="calculated">
    <name>
      <text>geometric</text>
    </name>
    <questiontext format="html">
      <text>Multiply {a} by {b}. Their ratio is {={a}/{b}}.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <synchronize>0</synchronize>
    <single>0</single>
    <answernumbering>abc</answernumbering>
    <shuffleanswers>0</shuffleanswers>
    <correctfeedback>
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback>
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback>
      <text></text>
    </incorrectfeedback>
<answer fraction="100">
<text>{a}*{b}</text>
    <tolerance>0.1</tolerance>
    <tolerancetype>3</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<answer fraction="20">
<text>{a}+{b}</text>
    <tolerance>0.001</tolerance>
    <tolerancetype>2</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text>You added: {={a}+{b}}.</text>
      </feedback>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>3</showunits>
    <unitsleft>0</unitsleft>
<dataset_definitions>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>a</text>
</name>
    <type>calculated</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>2.5</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>-4.0</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>7.25</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>b</text>
</name>
    <type>calculated</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>3</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>8</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>12</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
</dataset_definitions>
  </question>

<!-- question: 8  -->
  <question type="calculated">
    <name>
      <text>relative</text>
    </name>
    <questiontext format="html">
      <text>Multiply {a} by {b}. Their ratio is {={a}/{b}}.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <synchronize>0</synchronize>
    <single>0</single>
    <answernumbering>abc</answernumbering>
    <shuffleanswers>0</shuffleanswers>
    <correctfeedback>
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback>
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback>
      <text></text>
    </incorrectfeedback>
<answer fraction="100">
<text>{a}*{b}</text>
    <tolerance>0.01</tolerance>
    <tolerancetype>1</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<answer fraction="20">
<text>{a}+{b}</text>
    <tolerance>0.001</tolerance>
    <tolerancetype>2</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text>You added: {={a}+{b}}.</text>
      </feedback>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>3</showunits>
    <unitsleft>0</unitsleft>
<dataset_definitions>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>a</text>
</name>
    <type>calculated</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>2.5</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>-4.0</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>7.25</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>b</text>
</name>
    <type>calculated</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>3</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>8</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>12</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
</dataset_definitions>
  </question>

<!-- question: 9  -->
  <question type="calculatedsimple">
    <name>
      <text>nominal</text>
    </name>
    <questiontext format="html">
      <text>Multiply {a} by {b}. Their ratio is {={a}/{b}}.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <synchronize>0</synchronize>
    <single>0</single>
    <answernumbering>abc</answernumbering>
    <shuffleanswers>0</shuffleanswers>
    <correctfeedback>
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback>
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback>
      <text></text>
    </incorrectfeedback>
<answer fraction="100">
<text>{a}*{b}</text>
    <tolerance>0.5</tolerance>
    <tolerancetype>2</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<answer fraction="20">
<text>{a}+{b}</text>
    <tolerance>0.001</tolerance>
    <tolerancetype>2</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text>You added: {={a}+{b}}.</text>
      </feedback>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>3</showunits>
    <unitsleft>0</unitsleft>
<dataset_definitions>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>a</text>
</name>
    <type>calculatedsimple</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>2.5</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>-4.0</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>7.25</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>b</text>
</name>
    <type>calculatedsimple</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>3</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>8</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>12</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
</dataset_definitions>
  </question>

<!-- question: 2  -->
  <question type="numerical">
    <name>
      <text>exact</text>
    </name>
    <questiontext format="html">
      <text>One third, to two decimals?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="100" format="moodle_auto_format">
      <text>0.33</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0</tolerance>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>3</showunits>
    <unitsleft>0</unitsleft>
  </question>

<!-- question: 1  -->
  <question type="numerical">
    <name>
      <text>mean</text>
    </name>
    <questiontext format="html">
      <text><![CDATA[<p>Estimate \(\bar{x}\) from <a href="@@PLUGINFILE@@/waits%201.csv">the waits</a>. A visit costs $5 or $10, and R writes <code>{{ col }}</code> or {{ answer }}.</p><table><tr><th>Ward</th><th>\(P(A|B)\)</th></tr><tr><td>A</td><td>10<sup>2</sup> m<sub>max</sub></td></tr></table>]]></text>
<file name="waits 1.csv" path="/" encoding="base64">d2FpdDt3YXJkCjMsNTtBCg==</file>
    </questiontext>
    <generalfeedback format="html">
      <text><![CDATA[<p>\[\bar{x} = \frac{{a}}{n}\]</p>]]></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="0" format="moodle_auto_format">
      <text>3.4</text>
      <feedback format="html">
        <text><![CDATA[That is the <b>median</b>.]]></text>
      </feedback>
      <tolerance>0.01</tolerance>
    </answer>
    <answer fraction="100" format="moodle_auto_format">
      <text>3.5</text>
      <feedback format="html">
        <text>Well estimated.</text>
      </feedback>
      <tolerance>0.1</tolerance>
    </answer>
    <answer fraction="50" format="moodle_auto_format">
      <text>3.5</text>
      <feedback format="html">
        <text>Close.</text>
      </feedback>
      <tolerance>0.5</tolerance>
    </answer>
    <answer fraction="25" format="moodle_auto_format">
      <text>-3.5</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0</tolerance>
    </answer>
    <answer fraction="0" format="moodle_auto_format">
      <text>*</text>
      <feedback format="html">
        <text>Add, then divide.</text>
      </feedback>
      <tolerance>0</tolerance>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>3</showunits>
    <unitsleft>0</unitsleft>
    <hint format="html">
      <text>Sum them.</text>
    </hint>
  </question>

<!-- question: 3  -->
  <question type="numerical">
    <name>
      <text>tiny</text>
    </name>
    <questiontext format="html">
      <text>The p-value?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="100" format="moodle_auto_format">
      <text>2.5E-12</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>1.0E-13</tolerance>
    </answer>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.1000000</unitpenalty>
    <showunits>3</showunits>
    <unitsleft>0</unitsleft>
  </question>

<!-- question: 7  -->
  <question type="numerical">
    <name>
      <text>unit-first</text>
    </name>
    <questiontext format="html">
      <text>The price?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="100" format="moodle_auto_format">
      <text>5</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0</tolerance>
    </answer>
<units>
  <unit>
    <multiplier>1</multiplier>
    <unit_name>$</unit_name>
  </unit>
</units>
    <unitgradingtype>1</unitgradingtype>
    <unitpenalty>0.5000000</unitpenalty>
    <showunits>0</showunits>
    <unitsleft>1</unitsleft>
  </question>

<!-- question: 6  -->
  <question type="numerical">
    <name>
      <text>unit-of-maximum</text>
    </name>
    <questiontext format="html">
      <text>How high is a door?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="100" format="moodle_auto_format">
      <text>2</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0.05</tolerance>
    </answer>
    <answer fraction="50" format="moodle_auto_format">
      <text>2</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0.5</tolerance>
    </answer>
<units>
  <unit>
    <multiplier>1</multiplier>
    <unit_name>m</unit_name>
  </unit>
  <unit>
    <multiplier>100</multiplier>
    <unit_name>cm</unit_name>
  </unit>
</units>
    <unitgradingtype>2</unitgradingtype>
    <unitpenalty>0.2000000</unitpenalty>
    <showunits>0</showunits>
    <unitsleft>0</unitsleft>
  </question>

<!-- question: 5  -->
  <question type="numerical">
    <name>
      <text>unit-of-score</text>
    </name>
    <questiontext format="html">
      <text>How high is a door?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="100" format="moodle_auto_format">
      <text>2</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0.05</tolerance>
    </answer>
    <answer fraction="50" format="moodle_auto_format">
      <text>2</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0.5</tolerance>
    </answer>
<units>
  <unit>
    <multiplier>1</multiplier>
    <unit_name>m</unit_name>
  </unit>
  <unit>
    <multiplier>100</multiplier>
    <unit_name>cm</unit_name>
  </unit>
</units>
    <unitgradingtype>1</unitgradingtype>
    <unitpenalty>0.2000000</unitpenalty>
    <showunits>0</showunits>
    <unitsleft>0</unitsleft>
  </question>

<!-- question: 4  -->
  <question type="numerical">
    <name>
      <text>unit-optional</text>
    </name>
    <questiontext format="html">
      <text>How high is a door?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="100" format="moodle_auto_format">
      <text>2</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0.05</tolerance>
    </answer>
    <answer fraction="50" format="moodle_auto_format">
      <text>2</text>
      <feedback format="html">
        <text></text>
      </feedback>
      <tolerance>0.5</tolerance>
    </answer>
<units>
  <unit>
    <multiplier>1</multiplier>
    <unit_name>m</unit_name>
  </unit>
  <unit>
    <multiplier>100</multiplier>
    <unit_name>cm</unit_name>
  </unit>
</units>
    <unitgradingtype>0</unitgradingtype>
    <unitpenalty>0.2000000</unitpenalty>
    <showunits>0</showunits>
    <unitsleft>0</unitsleft>
  </question>

<!-- question: 0  -->
  <question type="category">
    <category>
      <text>$module$/top/Choices</text>
    </category>
    <info format="moodle_auto_format">
      <text></text>
    </info>
    <idnumber></idnumber>
  </question>

<!-- question: 12  -->
  <question type="calculatedmulti">
    <name>
      <text>scaled</text>
    </name>
    <questiontext format="html">
      <text>Scale {a} by {b}.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <synchronize>0</synchronize>
    <single>1</single>
    <answernumbering>abc</answernumbering>
    <shuffleanswers>0</shuffleanswers>
    <correctfeedback>
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback>
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback>
      <text></text>
    </incorrectfeedback>
<answer fraction="100" format="plain_text">
<text>{={a}*{b}}</text>
    <tolerance>0</tolerance>
    <tolerancetype>1</tolerancetype>
    <correctanswerformat>1</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<answer fraction="0" format="plain_text">
<text>{={a}/{b}}</text>
    <tolerance>0</tolerance>
    <tolerancetype>1</tolerancetype>
    <correctanswerformat>2</correctanswerformat>
      <correctanswerlength>3</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<answer fraction="0" format="plain_text">
<text>{={a}*{b}*1000} g</text>
    <tolerance>0</tolerance>
    <tolerancetype>1</tolerancetype>
    <correctanswerformat>2</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<answer fraction="0" format="plain_text">
<text>{={a}/{b}/1000} t</text>
    <tolerance>0</tolerance>
    <tolerancetype>1</tolerancetype>
    <correctanswerformat>2</correctanswerformat>
      <correctanswerlength>2</correctanswerlength>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
<dataset_definitions>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>a</text>
</name>
    <type>calculatedsimple</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>2.5</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>-4.0</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>7.25</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
<dataset_definition>
    <status><text>private</text>
</status>
    <name><text>b</text>
</name>
    <type>calculatedsimple</type>
    <distribution><text>uniform</text>
</distribution>
    <minimum><text>1</text>
</minimum>
    <maximum><text>10</text>
</maximum>
    <decimals><text>1</text>
</decimals>
    <itemcount>3</itemcount>
    <dataset_items>
        <dataset_item>
           <number>1</number>
           <value>3</value>
        </dataset_item>
        <dataset_item>
           <number>2</number>
           <value>8</value>
        </dataset_item>
        <dataset_item>
           <number>3</number>
           <value>12</value>
        </dataset_item>
    </dataset_items>
    <number_of_items>3</number_of_items>
</dataset_definition>
</dataset_definitions>
  </question>

<!-- question: 16  -->
  <question type="matching">
    <name>
      <text>links</text>
    </name>
    <questiontext format="html">
      <text>Match each family.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <shuffleanswers>true</shuffleanswers>
    <correctfeedback format="html">
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback format="html">
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback format="html">
      <text></text>
    </incorrectfeedback>
    <subquestion format="html">
      <text>Binomial</text>
      <answer>
        <text>logit</text>
      </answer>
    </subquestion>
    <subquestion format="html">
      <text>Poisson</text>
      <answer>
        <text>log</text>
      </answer>
    </subquestion>
    <subquestion format="html">
      <text>Negative binomial</text>
      <answer>
        <text>log</text>
      </answer>
    </subquestion>
    <subquestion format="html">
      <text></text>
      <answer>
        <text>identity</text>
      </answer>
    </subquestion>
  </question>

<!-- question: 13  -->
  <question type="multichoice">
    <name>
      <text>centre</text>
    </name>
    <questiontext format="html">
      <text>Which resists outliers?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <single>true</single>
    <shuffleanswers>true</shuffleanswers>
    <answernumbering>abc</answernumbering>
    <showstandardinstruction>1</showstandardinstruction>
    <correctfeedback format="html">
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback format="html">
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback format="html">
      <text>Think of one huge value.</text>
    </incorrectfeedback>
    <answer fraction="100" format="html">
      <text>Median</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="50" format="html">
      <text>Trimmed mean</text>
      <feedback format="html">
        <text>Partly.</text>
      </feedback>
    </answer>
    <answer fraction="-25" format="html">
      <text>Mean</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="0" format="html">
      <text>Range</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="100" format="html">
      <text>Second quartile</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
  </question>

<!-- question: 14  -->
  <question type="multichoice">
    <name>
      <text>thirds</text>
    </name>
    <questiontext format="html">
      <text>Which are links?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <single>false</single>
    <shuffleanswers>false</shuffleanswers>
    <answernumbering>abc</answernumbering>
    <showstandardinstruction>1</showstandardinstruction>
    <correctfeedback format="html">
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback format="html">
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback format="html">
      <text></text>
    </incorrectfeedback>
    <answer fraction="33.33333" format="html">
      <text>logit</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="33.33333" format="html">
      <text>probit</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="33.33333" format="html">
      <text>log</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="-50" format="html">
      <text>anova</text>
      <feedback format="html">
        <text>A table.</text>
      </feedback>
    </answer>
    <answer fraction="0" format="html">
      <text>mean</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
  </question>

<!-- question: 15  -->
  <question type="truefalse">
    <name>
      <text>causal</text>
    </name>
    <questiontext format="html">
      <text>Correlation implies causation.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <answer fraction="0" format="moodle_auto_format">
      <text>true</text>
      <feedback format="html">
        <text>Think of confounders.</text>
      </feedback>
    </answer>
    <answer fraction="100" format="moodle_auto_format">
      <text>false</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
  </question>

<!-- question: 0  -->
  <question type="category">
    <category>
      <text>$module$/top/Texts</text>
    </category>
    <info format="moodle_auto_format">
      <text></text>
    </info>
    <idnumber></idnumber>
  </question>

<!-- question: 26  -->
  <question type="description">
    <name>
      <text>notice</text>
    </name>
    <questiontext format="html">
      <text><![CDATA[<p>@exercise none</p><p>Use a <i>calculator</i>.</p>]]></text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>0.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
  </question>

<!-- question: 25  -->
  <question type="essay">
    <name>
      <text>explain</text>
    </name>
    <questiontext format="html">
      <text>Explain overdispersion.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>4.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <responseformat>editor</responseformat>
    <responserequired>1</responserequired>
    <responsefieldlines>15</responsefieldlines>
    <minwordlimit></minwordlimit>
    <maxwordlimit></maxwordlimit>
    <attachments>0</attachments>
    <attachmentsrequired>0</attachmentsrequired>
    <maxbytes>0</maxbytes>
    <filetypeslist></filetypeslist>
    <graderinfo format="html">
      <text><![CDATA[<p>Look for variance above the mean.</p>]]></text>
    </graderinfo>
    <responsetemplate format="html">
      <text></text>
    </responsetemplate>
  </question>

<!-- question: 27  -->
  <question type="gapselect">
    <name>
      <text>select</text>
    </name>
    <questiontext format="html">
      <text>The [[1]] is robust.</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <shuffleanswers>1</shuffleanswers>
    <correctfeedback format="html">
      <text></text>
    </correctfeedback>
    <partiallycorrectfeedback format="html">
      <text></text>
    </partiallycorrectfeedback>
    <incorrectfeedback format="html">
      <text></text>
    </incorrectfeedback>
    <selectoption>
      <text>median</text>
      <group>1</group>
    </selectoption>
    <selectoption>
      <text>mean</text>
      <group>1</group>
    </selectoption>
  </question>

<!-- question: 19  -->
  <question type="cloze">
    <name>
      <text>gaps</text>
    </name>
    <questiontext format="html">
      <text><![CDATA[<p>t is {2:NUMERICAL:=1.5:0.1#Good~%50%1.5:0.5}, by {1:SAC:=Welch~%50%welch#Case.}, so we {1:MC:%-50%accept~=reject \} it~doubt} and assume {2:MULTIRESPONSE:=normality~=independence~equal variances}, not {:MRH:%30%ties~%10%skew~%-20%zeros}.</p>]]></text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
  </question>

<!-- question: 17  -->
  <question type="shortanswer">
    <name>
      <text>any-case</text>
    </name>
    <questiontext format="html">
      <text>Which function?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <usecase>0</usecase>
    <answer fraction="0" format="moodle_auto_format">
      <text>lm</text>
      <feedback format="html">
        <text>Linear only.</text>
      </feedback>
    </answer>
    <answer fraction="100" format="moodle_auto_format">
      <text>glm</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="50" format="moodle_auto_format">
      <text>*glm*</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="80" format="moodle_auto_format">
      <text>y ~ a\*b</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="100" format="moodle_auto_format">
      <text>Õige</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="30" format="moodle_auto_format">
      <text>[a]</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
  </question>

<!-- question: 18  -->
  <question type="shortanswer">
    <name>
      <text>exact-case</text>
    </name>
    <questiontext format="html">
      <text>Which function?</text>
    </questiontext>
    <generalfeedback format="html">
      <text></text>
    </generalfeedback>
    <defaultgrade>1.0000000</defaultgrade>
    <penalty>0.0000000</penalty>
    <hidden>0</hidden>
    <idnumber></idnumber>
    <usecase>1</usecase>
    <answer fraction="0" format="moodle_auto_format">
      <text>lm</text>
      <feedback format="html">
        <text>Linear only.</text>
      </feedback>
    </answer>
    <answer fraction="100" format="moodle_auto_format">
      <text>glm</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="50" format="moodle_auto_format">
      <text>*glm*</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="80" format="moodle_auto_format">
      <text>y ~ a\*b</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="100" format="moodle_auto_format">
      <text>Õige</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="30" format="moodle_auto_format">
      <text>[a]</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
    <answer fraction="10" format="moodle_auto_format">
      <text>*</text>
      <feedback format="html">
        <text></text>
      </feedback>
    </answer>
  </question>

</quiz>