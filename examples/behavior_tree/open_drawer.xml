<?xml version="1.0"?>
<!-- Never run. FindElement is in find_element.cpp; LookAround and PullDrawer are your robot's own. -->
<root BTCPP_format="4">
  <BehaviorTree ID="OpenDrawer">
    <Sequence>
      <RetryUntilSuccessful num_attempts="3">
        <Fallback>
          <FindElement action_name="functional_segment" task="open the top drawer" max_age="60"
                       contact="{handle}" motion="{motion}" error_code="{code}"/>
          <!-- Looking again helps with NOT_FOUND, NO_DATA and STALE. Failing afterwards retries the query. -->
          <ForceFailure>
            <Sequence>
              <ScriptCondition code="code == 1 || code == 4 || code == 13"/>
              <LookAround/>
            </Sequence>
          </ForceFailure>
        </Fallback>
      </RetryUntilSuccessful>
      <ScriptCondition code="motion == 'slide'"/>
      <PullDrawer contact="{handle}"/>
    </Sequence>
  </BehaviorTree>
</root>
