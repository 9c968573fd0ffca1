// The closing time is stored in UTC. Show it in the owner's own zone, and tell the server which.
{
  const { closes_at: field, time_zone: zoneField } = document.getElementById("id_closes_at").form.elements;
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  // A form that came back with errors is in the owner's zone already.
  if (field.defaultValue && !zoneField.defaultValue) {
    const moment = new Date(`${field.defaultValue}Z`);
    field.value = new Date(moment - 60_000 * moment.getTimezoneOffset()).toISOString().slice(0, 16);
  }
  zoneField.value = zone;
  document.getElementById("id_closes_at_helptext").textContent = `Optional, in your time zone (${zone}).`;
}
