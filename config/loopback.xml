<?xml version="1.0"?>
<!-- Fast DDS on this machine only: shared memory and 127.0.0.1, with no multicast. -->
<profiles xmlns="http://www.eprosima.com/XMLSchemas/fastRTPS_Profiles">
  <transport_descriptors>
    <transport_descriptor>
      <transport_id>shared_memory</transport_id>
      <type>SHM</type>
      <!-- Two 640x640 frames with labels. Seven of these fit Docker's 64 MB of /dev/shm. -->
      <segment_size>8000000</segment_size>
    </transport_descriptor>
    <transport_descriptor>
      <transport_id>loopback</transport_id>
      <type>UDPv4</type>
      <maxInitialPeersRange>32</maxInitialPeersRange>
      <interfaceWhiteList><address>127.0.0.1</address></interfaceWhiteList>
    </transport_descriptor>
  </transport_descriptors>

  <participant profile_name="loopback" is_default_profile="true">
    <rtps>
      <userTransports>
        <transport_id>shared_memory</transport_id>
        <transport_id>loopback</transport_id>
      </userTransports>
      <useBuiltinTransports>false</useBuiltinTransports>
      <builtin>
        <metatrafficUnicastLocatorList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </metatrafficUnicastLocatorList>
        <initialPeersList>
          <locator><udpv4><address>127.0.0.1</address></udpv4></locator>
        </initialPeersList>
      </builtin>
    </rtps>
  </participant>

  <!-- In lockstep nothing follows a lost fragment, so only a heartbeat (3 s by default) repairs it. -->
  <publisher profile_name="topic" is_default_profile="true">
    <times><heartbeatPeriod><sec>0</sec><nanosec>100000000</nanosec></heartbeatPeriod></times>
  </publisher>

  <!-- A server drops its answer if it has not discovered the client in this time (0.1 s by default). -->
  <publisher profile_name="service">
    <qos><reliability><max_blocking_time><sec>20</sec></max_blocking_time></reliability></qos>
  </publisher>
</profiles>
