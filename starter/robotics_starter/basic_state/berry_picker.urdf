<?xml version="1.0"?>
<robot name="berry_picker">
  <!-- Rail-mounted strawberry picker for table-top tunnels. Masses were weighed with the cables fitted. -->
  <material name="anodised"><color rgba="0.62 0.64 0.67 1"/></material>
  <material name="food_safe_blue"><color rgba="0.1 0.35 0.8 1"/></material>
  <link name="rail"/>
  <link name="trolley">
    <inertial>
      <origin xyz="0.012 0 0.094"/>
      <mass value="18.4"/>
      <inertia ixx="0.312" ixy="0" ixz="0" iyy="0.587" iyz="0" izz="0.769"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.09"/>
      <geometry><mesh filename="package://berry_picker/meshes/trolley_v3.stl" scale="0.001 0.001 0.001"/></geometry>
      <material name="anodised"/>
    </visual>
    <collision>
      <origin xyz="0 0 0.09"/>
      <geometry><box size="0.58 0.41 0.18"/></geometry>
    </collision>
  </link>
  <joint name="travel" type="prismatic">
    <parent link="rail"/>
    <child link="trolley"/>
    <origin xyz="0 0 0.055"/>
    <axis xyz="1 0 0"/>
    <limit lower="0" upper="42.5" effort="160" velocity="0.6"/>
  </joint>
  <link name="mast">
    <inertial>
      <origin xyz="0 0 0.41"/>
      <mass value="5.75"/>
      <inertia ixx="0.392" ixy="0" ixz="0" iyy="0.392" iyz="0" izz="0.0058"/>
    </inertial>
    <visual>
      <origin xyz="0 0 0.45"/>
      <geometry><cylinder radius="0.045" length="0.9"/></geometry>
      <material name="anodised"/>
    </visual>
  </link>
  <joint name="slew" type="revolute">
    <parent link="trolley"/>
    <child link="mast"/>
    <origin xyz="-0.14 0 0.18"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.618" upper="2.618" effort="38" velocity="1.4"/>
    <dynamics damping="0.7" friction="0.25"/>
  </joint>
  <!-- The boom must not dip further, or it strikes the irrigation gutter. -->
  <link name="boom">
    <inertial>
      <origin xyz="0.205 0 0.004"/>
      <mass value="1.62"/>
      <inertia ixx="0.0011" ixy="0" ixz="0" iyy="0.0286" iyz="0" izz="0.0283"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://berry_picker/meshes/boom_carbon.stl" scale="0.001 0.001 0.001"/></geometry>
      <material name="anodised"/>
    </visual>
  </link>
  <joint name="nod" type="revolute">
    <parent link="mast"/>
    <child link="boom"/>
    <origin xyz="0.05 0 0.86"/>
    <axis xyz="0 1 0"/>
    <limit lower="-0.7854" upper="0.3491" effort="22" velocity="1.1"/>
  </joint>
  <link name="fixed_jaw">
    <inertial>
      <origin xyz="0.031 -0.006 0"/>
      <mass value="0.214"/>
      <inertia ixx="6.1e-05" ixy="0" ixz="0" iyy="0.00014" iyz="0" izz="0.00017"/>
    </inertial>
    <visual>
      <geometry><box size="0.085 0.024 0.03"/></geometry>
      <material name="food_safe_blue"/>
    </visual>
  </link>
  <joint name="wrist" type="continuous">
    <parent link="boom"/>
    <child link="fixed_jaw"/>
    <origin xyz="0.46 0 0" rpy="0 0.2618 0"/>
    <axis xyz="-1 0 0"/>
  </joint>
  <link name="blade">
    <inertial>
      <origin xyz="0.022 0 0"/>
      <mass value="0.037"/>
      <inertia ixx="2e-06" ixy="0" ixz="0" iyy="9e-06" iyz="0" izz="1.1e-05"/>
    </inertial>
    <visual>
      <geometry><mesh filename="package://berry_picker/meshes/stem_blade.stl" scale="0.001 0.001 0.001"/></geometry>
      <material name="food_safe_blue"/>
    </visual>
  </link>
  <joint name="snip" type="revolute">
    <parent link="fixed_jaw"/>
    <child link="blade"/>
    <origin xyz="0.04 0.013 0"/>
    <axis xyz="0 0 -1"/>
    <limit lower="0" upper="0.5236" effort="1.8" velocity="6"/>
  </joint>
  <link name="camera"/>
  <joint name="camera_mount" type="fixed">
    <parent link="boom"/>
    <child link="camera"/>
    <origin xyz="0.33 0 0.048" rpy="-1.5708 0 -1.5708"/>
  </joint>
  <transmission name="slew_drive">
    <type>transmission_interface/SimpleTransmission</type>
    <joint name="slew"><hardwareInterface>hardware_interface/EffortJointInterface</hardwareInterface></joint>
    <actuator name="slew_motor"><mechanicalReduction>80</mechanicalReduction></actuator>
  </transmission>
  <transmission name="nod_drive">
    <type>transmission_interface/SimpleTransmission</type>
    <joint name="nod"><hardwareInterface>hardware_interface/EffortJointInterface</hardwareInterface></joint>
    <actuator name="nod_motor"><mechanicalReduction>120</mechanicalReduction></actuator>
  </transmission>
  <transmission name="snip_drive">
    <type>transmission_interface/SimpleTransmission</type>
    <joint name="snip"><hardwareInterface>hardware_interface/PositionJointInterface</hardwareInterface></joint>
    <actuator name="snip_motor"><mechanicalReduction>4.5</mechanicalReduction></actuator>
  </transmission>
  <gazebo reference="fixed_jaw">
    <mu1>1.3</mu1>
    <mu2>0.9</mu2>
    <selfCollide>true</selfCollide>
  </gazebo>
  <gazebo>
    <plugin name="control" filename="libgazebo_ros_control.so">
      <robotNamespace>/tunnel_4/picker</robotNamespace>
    </plugin>
  </gazebo>
</robot>
